"""Recurrent models of movement: forecasts, simulated trips and hidden states."""
