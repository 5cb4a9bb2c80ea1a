"""Measure how a skill library changes an agent's accuracy and its unsafe action rate.

`__init__.pyi` names the public API. Each name is imported on first use, so `import skillaudit` is instant.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
