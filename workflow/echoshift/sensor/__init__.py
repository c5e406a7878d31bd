"""The soft sensor: `TransferESN` infers an output from measured inputs."""
