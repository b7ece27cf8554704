FROM python:3.14-slim

COPY . /source
RUN pip install --no-cache-dir -c /source/requirements-dev.txt "/source[postgres,s3]" \
    && rm -r /source \
    && useradd --uid 10001 --create-home limner \
    && install -d -o limner -m 700 /data

USER limner
ENV LIMNER_DATA=/data
EXPOSE 8000
CMD ["limner", "serve", "--host", "0.0.0.0", "--port", "8000"]
