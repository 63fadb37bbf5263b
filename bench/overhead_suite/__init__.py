"""The overhead benchmark: workloads run plain, under pcsample and under its peers."""
