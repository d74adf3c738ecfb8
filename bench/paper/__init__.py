"""The parts of evaluation.py, which repeats the evaluation of the paper."""
