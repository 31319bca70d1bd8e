#!/usr/bin/env perl
# Draws spheres on a chequered floor, with shadows and reflections. Vectors are objects with overloaded operators,
# and each shape has its own class. The arguments are the PNG file to write and the picture's width.
use v5.36;
use List::Util qw(max min);
use POSIX      qw(floor);
use PerCUDA;

## no critic (ProhibitMultiplePackages)

package Vector {
    use overload
      q{+} => sub ($u, $v, $) { Vector->new($u->[0] + $v->[0], $u->[1] + $v->[1], $u->[2] + $v->[2]) },
      q{-} => sub ($u, $v, $) { Vector->new($u->[0] - $v->[0], $u->[1] - $v->[1], $u->[2] - $v->[2]) },
      q{*} => sub ($u, $k, $) { Vector->new($u->[0] * $k, $u->[1] * $k, $u->[2] * $k) };

    sub new ($class, $x, $y, $z) { return bless [ $x, $y, $z ], $class }
    sub dot ($u, $v)             { return $u->[0] * $v->[0] + $u->[1] * $v->[1] + $u->[2] * $v->[2] }
    sub unit ($u)                { return $u * (1 / sqrt $u->dot($u)) }
}

package Sphere {
    sub new ($class, %fields) { return bless {%fields}, $class }

    # How far along the ray it lies. That is not positive if the ray misses.
    sub distance ($self, $origin, $direction) {
        my $to_centre    = $self->{centre} - $origin;
        my $along        = $to_centre->dot($direction);
        my $discriminant = $along**2 - $to_centre->dot($to_centre) + $self->{radius}**2;
        return $discriminant < 0 ? -1 : $along - sqrt $discriminant;
    }
    sub normal_at ($self, $point) { return ($point - $self->{centre})->unit }
    sub colour_at ($self, $)      { return $self->{colour} }
}

package Floor {
    sub new ($class, %fields) { return bless {%fields}, $class }

    sub distance ($self, $origin, $direction) { return $direction->[1] < 0 ? -$origin->[1] / $direction->[1] : -1 }
    sub normal_at ($self, $)                  { return Vector->new(0, 1, 0) }

    sub colour_at ($self, $point) {
        return $self->{colour} * ((POSIX::floor($point->[0]) + POSIX::floor($point->[2])) % 2 ? 1 : 0.25);
    }
}

use constant { BOUNCES => 4, NEAR => 1e-6, FAR => 1e9 };

# The place among the shapes of the first that the ray hits, or -1, and its distance.
sub first_hit ($shapes, $origin, $direction) {
    my ($nearest, $least) = (-1, FAR);
    for my $index (keys @$shapes) {
        my $distance = $shapes->[$index]->distance($origin, $direction);
        ($nearest, $least) = ($index, $distance) if $distance > NEAR && $distance < $least;
    }
    return ($nearest, $least);
}

sub trace ($shapes, $sun, $origin, $direction) {
    my ($colour, $weight) = (Vector->new(0, 0, 0), 1);
    for (1 .. BOUNCES) {
        my ($index, $distance) = first_hit($shapes, $origin, $direction);
        return $colour + Vector->new(0.5, 0.7, 1) * $weight if $index < 0;

        my $shape = $shapes->[$index];
        $origin += $direction * $distance;
        my $normal    = $shape->normal_at($origin);
        my ($blocker) = first_hit($shapes, $origin, $sun);
        my $light     = 0.15 + ($blocker < 0 ? max(0, $normal->dot($sun)) : 0);
        $colour    += $shape->colour_at($origin) * ($light * $weight * (1 - $shape->{shine}));
        $weight    *= $shape->{shine};
        $direction -= $normal * (2 * $direction->dot($normal));
    }
    return $colour;
}

sub render :Kernel ($picture, $shapes, $sun) {
    my ($height, $width) = (scalar @$picture, scalar $picture->[0]->@*);
    for my $row (0 .. $height - 1) {
        for my $column (0 .. $width - 1) {
            my $direction = Vector->new($column / $width - 0.5, ($height / 2 - $row) / $width - 0.1, 1)->unit;
            my $colour    = trace($shapes, $sun, Vector->new(0, 1.6, -3), $direction);
            $picture->[$row][$column][$_] = floor(255 * sqrt min(1, $colour->[$_])) for 0 .. 2;
        }
    }
    return;
}

my $file  = shift // 'spheres.png';
my $width = shift // 1280;
die "usage: ray_tracer.pl [FILE.png [WIDTH]]\n" if $width !~ /\A [1-9] \d+ \z/x;

my @shapes = (
    Floor->new(colour => Vector->new(0.9, 0.9, 0.8), shine => 0.15),
    Sphere->new(centre => Vector->new(0,    1,   4),   radius => 1,   colour => Vector->new(0.9, 0.1, 0.1), shine => 0.25),
    Sphere->new(centre => Vector->new(-2,   0.7, 3.5), radius => 0.7, colour => Vector->new(0.8, 0.8, 0.8), shine => 0.8),
    Sphere->new(centre => Vector->new(1.55, 0.5, 2.5), radius => 0.5, colour => Vector->new(0.1, 0.6, 0.2), shine => 0.1),
);
my $picture = PerCUDA::zeros([ int($width * 9 / 16), $width, 3 ], type => 'C');
render($picture, \@shapes, Vector->new(-1, 1.5, -1)->unit);
$picture->save($file);
say "wrote $file";
