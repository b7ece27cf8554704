"""Background jobs: `queue` changes their rows, `worker` runs them, and `children` holds the processes they run in."""
