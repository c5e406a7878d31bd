"""Echo state networks on arrays: reservoirs, readouts, cross-validation and tuning."""
