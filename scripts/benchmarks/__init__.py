"""Each module but `bench` is a group of cases, which its `cases(bench)` sets up."""
