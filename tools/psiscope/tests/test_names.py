# SPDX-License-Identifier: GPL-2.0
"""Names for --cgroup that mean one cgroup, several or none."""

from common import Case, fixture
from flight import Flight

MARIADB = "/system.slice/mariadb.service"
CONTAINER = f"/system.slice/docker-cafe{'01db' * 15}.scope"


def tree(*paths):
    return Flight("/system.slice", "/jobs", *paths).data()


class Names(Case):
    def path(self, data, name):
        return self.json(data, "show", "--cgroup", name)["cgroup"]["path"]

    def test_a_part_of_a_component_is_only_suggested(self):
        for view in "show", "episodes", "explain", "check":
            self.refused(tree(MARIADB), f"no cgroup db.service .*Similar names: {MARIADB}\n",
                         view, "--cgroup", "db.service")
        for name in "db.service/", "slice/mariadb.service", "adb.service", "maria", "db":
            self.refused(tree(MARIADB), f"no cgroup .*Similar names: {MARIADB}\n", "show", "-c", name)

    def test_a_saved_snapshot_has_the_same_rule(self):
        self.refused(fixture("cgroups.txt"), "no cgroup eb .*Similar names: /jobs/web\n",
                     "show", "-c", "eb")

    def test_a_slip_is_suggested(self):
        for name in "mairadb", "MariaDB", "mariadb.scope", "/jobs/mariadb.service", "mariadbb.service":
            self.refused(tree(MARIADB), f"Similar names: {MARIADB}\n", "show", "-c", name)
        self.refused(tree("/jobs/4242"), "Similar names: /jobs/4242\n", "show", "-c", "4242")

    def test_nothing_unlike_is_suggested(self):
        self.refused(tree(MARIADB), "those that stalled\n", "show", "-c", "postgres")
        self.refused(tree(MARIADB, CONTAINER), f"Similar names: {MARIADB}\n", "show", "-c", "db")

    def test_suggestions_are_few_and_stay_text(self):
        data = tree(*(f"/jobs/\033{i}db" for i in range(12)))
        self.refused(data, r"Similar names: (/jobs/\\033\ddb, ){9}/jobs/\\0339db and more\n",
                     "show", "-c", "db")

    def test_a_last_component_has_no_precedence(self):
        self.refused(tree("/jobs/mariadb", MARIADB), f"could be any .* /jobs/mariadb, {MARIADB};",
                     "show", "-c", "mariadb")
        self.refused(tree("/jobs/cafe", CONTAINER), f"could be any .* /jobs/cafe, {CONTAINER};",
                     "show", "-c", "cafe")

    def test_paths_units_and_containers_mean_one_cgroup(self):
        data = tree(MARIADB, CONTAINER, "/system.slice/cafe.service", "/system.slice/db.service",
                    "/system.slice/jobs.service", "/jobs/2")
        for name, path in (("mariadb", MARIADB), ("mariadb.service", MARIADB), ("cafe0", CONTAINER),
                           ("db.service", "/system.slice/db.service"), ("jobs", "/jobs"),
                           ("cafe", "/system.slice/cafe.service"), ("2", "/system.slice")):
            self.assertEqual(self.path(data, name), path)
