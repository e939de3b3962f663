"""How often retest is right on public repositories, with no configuration."""
