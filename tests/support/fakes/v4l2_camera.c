// For LD_PRELOAD: makes /dev/video-fake a 64x48 YUYV camera, so that FFmpeg's real Video4Linux code runs.
// It gives 30 frames, ever brighter and 0.04 s apart, and then stalls until it is opened again.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { kWidth = 64, kHeight = 48, kBytes = 2 * kWidth * kHeight, kSlot = 65536, kBuffers = 16, kFrames = 30 };

static int camera = -1, blocking, delivered;
static double opened_at;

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
  blocking = !(flags & O_NONBLOCK), delivered = 0, opened_at = now();
  return ftruncate(camera, kSlot * kBuffers) == 0 ? camera : -1;
}

static int dequeue(struct v4l2_buffer* buffer) {
  while (delivered == kFrames || now() < opened_at + 0.04 * delivered) {
    if (!blocking) return fail(EAGAIN);
    usleep(1000);
  }
  unsigned char pixels[kBytes];
  for (int i = 0; i < kBytes; ++i) pixels[i] = i % 2 ? 128 : 40 + 5 * delivered;
  buffer->index = delivered % kBuffers;
  buffer->bytesused = pwrite(camera, pixels, kBytes, buffer->index * kSlot);
  buffer->timestamp = (struct timeval){1000 + delivered / 25, delivered % 25 * 40000};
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
      ((struct v4l2_format*)argument)->fmt.pix =
          (struct v4l2_pix_format){kWidth, kHeight, V4L2_PIX_FMT_YUYV, V4L2_FIELD_NONE};
      return 0;
    case VIDIOC_G_PARM:
      ((struct v4l2_streamparm*)argument)->parm.capture.timeperframe = (struct v4l2_fract){1, 25};
      return 0;
    case VIDIOC_REQBUFS:
      ((struct v4l2_requestbuffers*)argument)->count = kBuffers;
      return 0;
    case VIDIOC_QUERYBUF:
      buffer->length = kBytes, buffer->m.offset = buffer->index * kSlot;
      return 0;
    case VIDIOC_DQBUF:
      return dequeue(buffer);
    case VIDIOC_G_STD:
      return fail(ENOTTY);
    default:
      return 0;
  }
}
