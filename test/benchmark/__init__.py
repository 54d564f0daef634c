"""Measures the operator on a real control plane."""
