"""Says why a configuration's time changed, from the kernels that it ran. It decides no verdict."""
