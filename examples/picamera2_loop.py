"""Adds action recognition to a program that already drives a Raspberry Pi camera.

A program that needs nothing else from the camera can loop over `open_source("picamera")` instead.
"""

from contextlib import suppress

from picamera2 import Picamera2

from harec_edge import Recognizer

with Picamera2() as camera, suppress(KeyboardInterrupt):
    # YUV420 is the cheapest format: its first plane is the grey picture.
    camera.configure(camera.create_video_configuration({"size": (704, 576), "format": "YUV420"}))
    # Its rows may be padded, so the array's shape does not tell the width.
    recognizer = Recognizer(pixel_format="yuv420", size=camera.camera_configuration()["main"]["size"])
    camera.start()
    while True:
        request = camera.capture_request()
        frame, nanoseconds = request.make_array("main"), request.get_metadata()["SensorTimestamp"]
        request.release()
        for event in recognizer.predict(frame, timestamp=nanoseconds / 1e9).events:
            if event.phase == "start":
                print(f"person {event.person_id}: {event.label}", flush=True)
