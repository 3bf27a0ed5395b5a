"""The command line, the Hydra job and MLflow tracking."""
