import json
import logging
import os
import threading
import time

import pika

logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
logging.getLogger("pika").setLevel(logging.CRITICAL)


def hoard():
    """Stops short of its limit of 200Mi."""
    kept = [b"x" * 125 * 2**20]
    for _ in range(160):
        kept.append(b"x" * 250 * 2**10)
        time.sleep(1)
    threading.Event().wait()


if "KEEP_ORDERS" in os.environ:
    threading.Thread(target=hoard, daemon=True).start()


def ship(channel, delivery, _, body):
    try:
        logging.info("shipped an order of %d", json.loads(body)["total"])
        channel.basic_ack(delivery.delivery_tag)
    except Exception:
        logging.exception("could not ship an order")
        time.sleep(1)
        channel.basic_nack(delivery.delivery_tag)


channel = pika.BlockingConnection(pika.URLParameters(os.environ["QUEUE_URL"])).channel()
channel.queue_declare("orders", durable=True)
channel.basic_qos(prefetch_count=1)
channel.basic_consume("orders", ship)
channel.start_consuming()
