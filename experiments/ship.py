"""Stores a student in half precision, which is how a large one is shipped.

python experiments/ship.py RUN_OR_FILE OUT.safetensors
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from ued.runs.stored_student import StoredStudent
from ued.students.headers import student_file

if __name__ == "__main__":
    student = StoredStudent.read(student_file(sys.argv[1]))
    halved = {name: array.astype(np.float16) for name, array in student.weights.items()}
    replace(student, weights=halved).save(Path(sys.argv[2]))
