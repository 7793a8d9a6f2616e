"""`--init`: write a first config from what the repository shows."""
