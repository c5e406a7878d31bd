"""The forecaster: closed-loop prediction, alone or beside a physical model."""
