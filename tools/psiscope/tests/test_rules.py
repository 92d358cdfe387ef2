# SPDX-License-Identifier: GPL-2.0
"""The alerting rules, under Prometheus's own test runner."""

import subprocess
import unittest
from pathlib import Path


class Rules(unittest.TestCase):
    def test_each_alert_fires_when_it_should_and_not_otherwise(self):
        done = subprocess.run(["promtool", "test", "rules", Path(__file__).parent / "rules.yml"],
                              capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
