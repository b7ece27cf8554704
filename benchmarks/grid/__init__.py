"""Every feature, through each interface that offers it, at several sizes. See `python -m benchmarks.grid --help`."""
