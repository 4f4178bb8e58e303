"""From a render to the units that this project should have."""
