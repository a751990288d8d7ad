"""Who leads whom, by transfer entropy, after chapter 2 of Orange's thesis."""
