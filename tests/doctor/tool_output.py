"""Text in the formats of nvidia-smi and npu-smi."""

from xml.etree import ElementTree

H100 = "NVIDIA H100 80GB HBM3"
ALL_INACTIVE = "NVML: Unable to retrieve NVLink information as all links are inActive\n"


def gpu_header(index, model):
    return f"GPU {index}: {model} (UUID: GPU-11111111-2222-3333-4444-{index:012})\n"


def gpu_links(index, model, speeds):
    """A speed of None is an inactive link."""
    return gpu_header(index, model) + "".join(
        f"\t Link {link}: {'<inactive>' if speed is None else f'{speed} GB/s'}\n"
        for link, speed in enumerate(speeds)
    )


def gpu_counters(index, model, links, counters):
    return gpu_header(index, model) + "".join(
        "".join(f"\t Link {link}: {name}: {value}\n" for name, value in counters.items()) + "\n"
        for link in range(links)
    )


def topology(count, connection):
    rows = ["\t\x1b[4m" + "\t".join(f"GPU{i}" for i in range(count)) +
            "\tNIC0\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\x1b[0m"]
    for row in range(count):
        cells = [" X " if row == column else connection(row, column) for column in range(count)]
        rows.append("\t".join([f"GPU{row}", *cells, "SYS", "0-63", "0", "", "N/A"]))
    return "\n".join(rows) + "\n\nLegend:\n\n  NV#  = a bonded set of # NVLinks\n"


HEALTHY_GPU = {
    "vbios_version": "96.00.74.00.01", "performance_state": "P0", "gpu_recovery_action": "None",
    "mig_mode.current_mig": "Disabled", "gpu_virtualization_mode.virtualization_mode": "None",
    "pci.pci_gpu_link_info.pcie_gen.max_link_gen": 5,
    "pci.pci_gpu_link_info.link_widths.max_link_width": "16x",
    "pci.pci_gpu_link_info.link_widths.current_link_width": "16x",
    "clocks_event_reasons.clocks_event_reason_hw_slowdown": "Not Active",
    "fb_memory_usage.total": "81559 MiB", "ecc_mode.current_ecc": "Enabled",
    "ecc_errors.volatile.dram_uncorrectable": 0, "remapped_rows.remapped_row_unc": 0,
    "gpu_power_readings.current_power_limit": "700.00 W", "gpu_power_readings.default_power_limit": "700.00 W",
}


def gpu_element(index, values):
    gpu = ElementTree.Element("gpu", id=f"00000000:{index + 1:02X}:00.0")
    for path, value in values.items():
        element = gpu
        for tag in path.split("."):
            element = ElementTree.SubElement(element, tag) if element.find(tag) is None else element.find(tag)
        element.text = str(value)
    return ElementTree.tostring(gpu, encoding="unicode") + "\n"


def query(models, state="Completed", status="Success", driver="550.54.15", changes=None):
    """`changes` maps a GPU's index to values by their dotted paths."""
    gpus = "".join(
        gpu_element(index, {"product_name": model, **HEALTHY_GPU, "fabric.state": state, "fabric.status": status,
                            **(changes or {}).get(index, {})})
        for index, model in enumerate(models)
    )
    return ('<?xml version="1.0" ?>\n<!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v12.dtd">\n'
            f"<nvidia_smi_log><driver_version>{driver}</driver_version>\n{gpus}</nvidia_smi_log>\n")


def h100_node(count=8):
    """What a healthy node answers, by arguments."""
    zeros = {"Replay Errors": 0, "Recovery Errors": 0, "CRC Errors": 0}
    capabilities = "".join(f"\t Link {link}, P2P is supported: true\n" for link in range(18))
    return {
        "nvlink -s": "".join(gpu_links(i, H100, [26.562] * 18) for i in range(count)),
        "nvlink -e": "".join(gpu_counters(i, H100, 18, zeros) for i in range(count)),
        "nvlink -c": "".join(gpu_header(i, H100) + capabilities for i in range(count)),
        "topo -m": topology(count, lambda a, b: "NV18"),
        "-q -x": query([H100] * count),
    }


def npu_950_info(healths):
    def row(*cells):
        return "| {:7}| {:13}| {:14}| {:24}|\n".format(*cells)

    text = row("NPU ID", "Name", "Health", "Power(W)  Temp(C)") + row("", "", "Bus-Id", "NPU Util(%)")
    for card, health in enumerate(healths):
        text += row(str(card), "Ascend950DT", health, "190.2     41") + row("", "", f"0000:{card:02}:00.0", "0")
    return text


def npu_info(chips, second_header="Chip"):
    """`chips` holds (card, model, health, the first cell of the second row)."""
    rule = "+" + "=" * 24 + "+" + "=" * 15 + "+" + "=" * 30 + "+\n"

    def row(*cells):
        return "| {:23}| {:14}| {:29}|\n".format(*cells)

    text = rule + f"| {'npu-smi 24.1.0          Version: 24.1.0':70}|\n" + rule
    text += row("NPU   Name", "Health", "Power(W)    Temp(C)")
    text += row(second_header, "Bus-Id", "AICore(%)   Memory-Usage(MB)") + rule
    for number, (card, model, health, second) in enumerate(chips):
        text += row(f"{card:<6}{model}", health, "91.5        44")
        text += row(second, f"0000:{number + 1:02X}:00.0", "0           0 / 0") + rule
    text += rule + "| NPU     Chip | Process id | Process name | Process memory(MB) |\n" + rule
    return text + "| 0       0    | 4242       | python       | 120                |\n" + rule
