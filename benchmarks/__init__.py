"""Times the collection beside its peers, in one run against one lab."""
