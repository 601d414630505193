format: 1
title: Host tools for a temperature logger
domain: software-hardware
role: Host software engineer
language: en
authors: [ana]
summary: A model-written example about Rimeglass Instruments, a company that does not exist. The agent writes a decoder for a noisy serial protocol, then builds calibration, excursion and shipment-release tools on it; on the way, new firmware and a ticket queue send it back to its own code. The house rules are given once. Hidden cases run each tool in a sandbox, so grading needs no model.
written_by: model
