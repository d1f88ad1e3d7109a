import os
import signal


def double_unless_13(batch):
    if 13 in batch:
        os.kill(os.getpid(), signal.SIGSEGV)
    return [2 * number for number in batch]
