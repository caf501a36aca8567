import numpy as np

from ucat.measurement.ability import Patterns
from ucat.measurement.models import Items


def one_student(b, scores, **parameters):
    arrays = {name: np.array(values, float) for name, values in parameters.items()}
    items = Items(np.array(b, float), **arrays)
    return Patterns(items=items, scores=np.array(scores), student=np.zeros(len(b), int), students=1)
