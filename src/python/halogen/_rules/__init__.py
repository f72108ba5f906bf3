"""What a model must keep to: in its class, in its traced functions, and in its parameters' values."""
