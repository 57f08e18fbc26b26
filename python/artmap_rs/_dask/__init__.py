"""The parts of `artmap_rs.dask`."""
