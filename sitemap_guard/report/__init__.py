"""A finished report in each format. Text from users stays text in all of them."""
