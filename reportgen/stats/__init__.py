"""Arrays in, numbers out.

Modules say `import scipy`, which loads `scipy.special` on first use: drawing and re-rendering never pay for it.
"""
