import os

# Tests run side by side, and OpenBLAS's idle threads spin. It reads this when numpy is first imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
