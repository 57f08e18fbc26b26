"""Each algorithm from its equations, in plain loops on features in [0, 1].

Nothing here imports artmap_rs, or shares a short cut with it: searches sort, and geometry is
left to numpy and scipy.
"""
