# Written by `make pins` from pyproject.toml.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      - certifi==2026.10.19.post1
      - cftime==1.6.7
      - netcdf4==1.7.6
      - numpy==2.5.5
      - packaging==25.0
      - pandas==3.1.2
      - python-dateutil==4.0.0
      - typst==0.15.2
      - tzdata==2026.6
      - xarray==2026.12.0
