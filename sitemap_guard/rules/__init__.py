"""Every rule, with its text, its check and its repair, in a module for each chapter."""
