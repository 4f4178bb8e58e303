"""Each module but `bench` and `ovens` is a group of cases, which its `cases(bench)` sets up."""
