"""A plain decode and re-encode, with the encoder settings and threads of `generated.mp4`.

python tests/support/transcode.py SOURCE TARGET

It imports PyAV alone, and converts no colours.
"""

import sys

import av

OPTIONS = {"crf": "16", "preset": "veryfast", "x264-params": "cpu-independent=1"}


def main(source, target):
    with av.open(source) as reader, av.open(target, "w", options={"movflags": "+faststart"}) as writer:
        decoder = reader.streams.video[0]
        encoder = writer.add_stream("libx264", decoder.guessed_rate, OPTIONS)
        encoder.width, encoder.height, encoder.pix_fmt = decoder.width, decoder.height, "yuv420p"
        decoder.thread_type = encoder.thread_type = "AUTO"
        for frame in reader.decode(decoder):
            frame.pict_type = av.video.frame.PictureType.NONE  # the encoder chooses, as it does for us
            writer.mux(encoder.encode(frame))
        writer.mux(encoder.encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
