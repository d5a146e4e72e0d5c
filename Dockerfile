FROM python:3.15-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_ONLY_BINARY=:all: GRADER_HOME=/data HF_HOME=/data/models

COPY requirements.txt /source/
# PyPI's torch for Linux brings several gigabytes of GPU libraries, so the CPU build goes in first.
RUN pip install --no-deps --index-url https://download.pytorch.org/whl/cpu --constraint /source/requirements.txt torch
RUN pip install -r /source/requirements.txt
COPY pyproject.toml README.md /source/
COPY predictions /source/predictions
COPY grader /source/grader
COPY templates /source/templates
COPY static /source/static
RUN pip install --no-deps /source && rm -r /source

RUN useradd --create-home --uid 10001 grader && install -d -o grader -m 700 /data
USER grader
EXPOSE 8000
CMD ["grader", "serve", "--host", "0.0.0.0"]
