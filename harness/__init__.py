"""Real deployments on loopback, for the tests, the fault run and the benchmarks."""
