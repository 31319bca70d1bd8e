package InPlace::World;

# The odd data of random programs. All that it does is noted, in order.

use v5.36;

my @events;

# What came since the last time. The order in which a program's data is freed in the end is perl's own business.
sub finish () { return join "\n", splice @events }

sub note (@things) {
    return push @events, join q{ }, map { shown($_) } @things;
}

# It neither converts nor warns.
sub shown ($value, $depth = 0) {
    return $value // 'undef' if !ref $value;
    return ref $value if $depth > 2 || (ref $value ne 'ARRAY' && ref $value ne 'HASH');
    my @parts = ref $value eq 'ARRAY' ? @$value : $value->%{ sort keys %$value };
    return '[' . join(q{,}, map { shown($_, $depth + 1) } @parts) . ']';
}

sub callers () {
    return note(map { ((caller $_)[ 2, 5 ]) } grep { +((caller $_)[1] // q{}) eq 'program' } 0 .. 8);
}

## no critic (ProhibitMultiplePackages): each is a few lines
package InPlace::Tied {
    sub TIESCALAR ($class, $value) { return bless [$value], $class }
    sub FETCH ($self)              { InPlace::World::note('fetch');         return $self->[0] }
    sub STORE ($self, $value)      { InPlace::World::note('store', $value); return $self->[0] = $value }
}

# It never shows its address, which would differ from run to run.
package InPlace::Number {
    use overload
      '0+'     => sub ($self, @) { InPlace::World::note('number'); 3 },
      q{+}     => sub (@) { 4 },
      q{-}     => sub (@) { 2 },
      fallback => 1;
}

package InPlace::Object {
    use parent -norequire, 'InPlace::Number';
    sub new     ($class, $name) { return bless { name => $name }, $class }
    sub DESTROY ($self)         { return InPlace::World::note('gone', $self->{name}) }
}

package InPlace::Point {
    sub new ($class, $value) { return bless { value => $value }, $class }
    sub value { return $_[0]{value} }    ## no critic (RequireArgUnpacking)
    sub move ($self, $step) { $self->{value} = $step; return $self }
}

1;
