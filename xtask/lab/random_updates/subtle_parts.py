"""Parts in which an edit of one thing reaches another by a side road."""

from random_updates.part import BARE_SERVER, FLAVORS, IMAGES, WORDS, Part, in_text
from random_updates.settings import BEFORE_CREATION, Files, Risk, Setting


def reader(files: Files, name: str, word: object) -> None:
    """Adds a server that has `word` in its user data."""
    script = {"str_replace": {"template": "#!/bin/sh\necho WORD", "params": {"WORD": word}}}
    machine = {"image": IMAGES[0], "flavor": FLAVORS[0], **BARE_SERVER}
    files.add(name, "OS::Nova::Server", user_data=script, **machine)


class Router(Part):
    """And a server that reads an attribute of a network."""

    def offer(self) -> dict[str, Setting]:
        return {
            "outside": Setting(Risk.ALWAYS, ("public", "ext-net")),
            "label": Setting(Risk.NEVER, WORDS),
            "mtu": in_text(Risk.ALWAYS, 1300, 1400),
        }

    def write(self, files: Files) -> None:
        label, net = self.read(files, "label"), f"{self.name}_net"
        gateway = {"network": self.read(files, "outside")}
        files.add(self.name, "OS::Neutron::Router", name=label, external_gateway_info=gateway)
        files.add(net, "OS::Neutron::Net", name=label, value_specs={"mtu": self["mtu"]})
        reader(files, f"{self.name}_server", {"get_attr": [net, "mtu"]})


class Query(Part):
    def offer(self) -> dict[str, Setting]:
        return {
            "first": Setting(Risk.ALWAYS, WORDS, BEFORE_CREATION),
            "others": Setting(Risk.NEVER, (["a"], ["a", "b"]), BEFORE_CREATION),
        }

    def write(self, files: Files) -> None:
        data = {key: self.read(files, key) for key in self.settings}
        query = ("([$.data.first] + $.data.others).first()", "$.data.first.toUpper()")
        reader(files, self.name, {"yaql": {"expression": query[self.style % 2], "data": data}})


class Retained(Part):
    """A secret that a server reads, and that `Retain` cannot keep."""

    def offer(self) -> dict[str, Setting]:
        return {
            "salt": Setting(Risk.ALWAYS, WORDS),
            "policy": in_text(Risk.NEVER, "Retain", "Delete"),
        }

    def write(self, files: Files) -> None:
        secret = files.add(self.name, "OS::Heat::RandomString", salt=self.read(files, "salt"))
        secret["deletion_policy"] = self["policy"]
        reader(files, f"{self.name}_server", {"get_attr": [self.name, "value"]})
