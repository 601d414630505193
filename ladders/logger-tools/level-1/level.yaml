title: Decode a noisy capture
deliverables: [decode.py, bench.csv]
minutes: 45
dirty_data:
  - The capture has stray bytes, damaged and resent frames, and stops in the middle of a frame.
