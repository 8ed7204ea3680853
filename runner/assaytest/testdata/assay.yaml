# Marks the root for the cases here.
