"""What each recipe declares. These modules import no heavy library; their estimators live in `estimators`."""
