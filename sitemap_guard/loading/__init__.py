"""Which files make which site, now and in an earlier state. Nothing here judges them."""
