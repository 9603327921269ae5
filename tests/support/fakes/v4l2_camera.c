// For LD_PRELOAD: makes /dev/video-fake a camera, so that FFmpeg's real Video4Linux code runs.
// FAKE_YUYV and FAKE_MJPEG each offer a format, as "FPS FILM": see usb_camera.py. The camera takes any size,
// plays the film once, and then stalls until it is opened again.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { kSlot = 1 << 18, kBuffers = 16 };

static int camera = -1, blocking, delivered, fps;
static unsigned raw_bytes;  // 0 for MJPEG
static double started_at;
static FILE* film;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

static int fail(int error) {
  errno = error;
  return -1;
}

int open64(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  if (strcmp(path, "/dev/video-fake") != 0)
    return syscall(SYS_openat, AT_FDCWD, path, flags, va_arg(rest, int));
  camera = memfd_create("camera", 0);
  blocking = !(flags & O_NONBLOCK), delivered = 0, started_at = now();
  return ftruncate(camera, kSlot * kBuffers) == 0 ? camera : -1;
}

// Like a real driver, it answers a format that it lacks with one that it has.
static int set_format(struct v4l2_pix_format* format) {
  const int jpeg = getenv("FAKE_MJPEG") && (format->pixelformat == V4L2_PIX_FMT_MJPEG || !getenv("FAKE_YUYV"));
  char* path;
  fps = strtol(getenv(jpeg ? "FAKE_MJPEG" : "FAKE_YUYV"), &path, 10);
  if (film) fclose(film);
  film = fopen(path + 1, "rb");
  format->pixelformat = jpeg ? V4L2_PIX_FMT_MJPEG : V4L2_PIX_FMT_YUYV;
  format->field = V4L2_FIELD_NONE;
  raw_bytes = jpeg ? 0 : 2 * format->width * format->height;
  return 0;
}

static int dequeue(struct v4l2_buffer* buffer) {
  static unsigned char bytes[kSlot];
  unsigned length;
  while (now() < started_at + (double)delivered / fps || fread(&length, sizeof length, 1, film) != 1) {
    if (!blocking) return fail(EAGAIN);
    usleep(1000);
  }
  buffer->index = delivered % kBuffers;
  buffer->bytesused = pwrite(camera, bytes, fread(bytes, 1, length, film), buffer->index * kSlot);
  buffer->timestamp = (struct timeval){1000 + delivered / fps, delivered % fps * 1000000 / fps};
  ++delivered;
  return 0;
}

int ioctl(int file, unsigned long request, void* argument) {
  if (file != camera || _IOC_TYPE(request) != 'V') return syscall(SYS_ioctl, file, request, argument);
  struct v4l2_buffer* buffer = argument;
  switch ((unsigned)request) {
    case VIDIOC_QUERYCAP:
      ((struct v4l2_capability*)argument)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
      return 0;
    case VIDIOC_S_FMT:
      return set_format(&((struct v4l2_format*)argument)->fmt.pix);
    case VIDIOC_G_PARM:
    case VIDIOC_S_PARM:
      ((struct v4l2_streamparm*)argument)->parm.capture =
          (struct v4l2_captureparm){.capability = V4L2_CAP_TIMEPERFRAME, .timeperframe = {1, fps}};
      return 0;
    case VIDIOC_REQBUFS:
      ((struct v4l2_requestbuffers*)argument)->count = kBuffers;
      return 0;
    case VIDIOC_QUERYBUF:
      buffer->length = raw_bytes ? raw_bytes : kSlot, buffer->m.offset = buffer->index * kSlot;
      return 0;
    case VIDIOC_DQBUF:
      return dequeue(buffer);
    case VIDIOC_G_STD:
      return fail(ENOTTY);
    default:
      return 0;
  }
}
