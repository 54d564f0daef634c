"""The virtual machine, and the cluster that it is the node of."""
