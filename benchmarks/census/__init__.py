"""How many rules of public repositories have lapsed, and how often rules do."""
