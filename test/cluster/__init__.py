"""A private Kubernetes control plane on loopback, for the demo and the integration tests."""
