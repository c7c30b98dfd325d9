"""Text in the formats of nvidia-smi and npu-smi."""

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


def query(models, state="Completed", status="Success", health="", driver="550.54.15"):
    gpus = "".join(
        f'<gpu id="00000000:{index:02X}:00.0"><product_name>{model}</product_name>'
        f"<vbios_version>96.00.74.00.01</vbios_version><fabric><state>{state}</state>"
        f"<status>{status}</status><health>{health}</health></fabric></gpu>\n"
        for index, model in enumerate(models)
    )
    return ('<?xml version="1.0" ?>\n<!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v12.dtd">\n'
            f"<nvidia_smi_log><driver_version>{driver}</driver_version>\n{gpus}</nvidia_smi_log>\n")


def h100_node(count=8):
    """What a healthy node answers, by arguments."""
    zeros = {"Replay Errors": 0, "Recovery Errors": 0, "CRC Errors": 0}
    return {
        "nvlink -s": "".join(gpu_links(i, H100, [26.562] * 18) for i in range(count)),
        "nvlink -e": "".join(gpu_counters(i, H100, 18, zeros) for i in range(count)),
        "topo -m": topology(count, lambda a, b: "NV18"),
        "-q -x": query([H100] * count),
    }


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
