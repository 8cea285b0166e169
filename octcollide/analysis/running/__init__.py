"""Running a check: the job, the executors that share it out, and progress."""
