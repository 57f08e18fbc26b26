"""Categories, rules and single answers, in words."""
