"""Infrastructure that every family shares: the native call, dispatch, array adapters, Dask and stores."""
