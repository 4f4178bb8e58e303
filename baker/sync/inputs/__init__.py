"""What a sync starts from: baker.toml with the flags applied, and the recipe that it names."""
