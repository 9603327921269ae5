"""Adds action recognition to a program that already drives a Raspberry Pi camera.

A program that needs nothing else from the camera can loop over `open_source("picamera")` instead.
"""

from contextlib import suppress

from picamera2 import Picamera2

from harec_edge import Recognizer

with Picamera2() as camera, suppress(KeyboardInterrupt):
    # For a small picture picamera2 would choose a mode that sees only the middle of the room. So take the
    # smallest mode that reads the whole sensor, and keep its shape.
    mode = min(
        camera.sensor_modes, key=lambda mode: (-mode["crop_limits"][2] * mode["crop_limits"][3], mode["size"])
    )
    size = (640, round(320 * mode["size"][1] / mode["size"][0]) * 2)
    sensor = {"output_size": mode["size"], "bit_depth": mode["bit_depth"]}
    # YUV420 is the cheapest format: its first plane is the grey picture.
    camera.configure(camera.create_video_configuration({"size": size, "format": "YUV420"}, sensor=sensor))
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
